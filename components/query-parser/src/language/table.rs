//! What is known of each language.

use frostem::Algorithm;

pub struct Rules {
    pub name: &'static str,
    pub algorithm: Algorithm,
    /// Common endings that the stemmer takes off or changes, with their accents. Of two that fold
    /// alike, only the commoner stands here.
    pub endings: &'static str,
    /// The code of its list in the crate `stop_words`.
    pub stop_list: Option<&'static str>,
    /// Further words that say nothing of a subject. Those lists lack many that ask a question.
    pub stop_words: &'static str,
}

pub const ENGLISH: Rules = Rules {
    name: "english",
    algorithm: Algorithm::English,
    endings: "ability able ably al ality ally ance ancy ant ate ated ating ation ative ator ed ely \
        ement ence ency ent er es ful fully ibility ible ic ical ically ication ied ies ily iness \
        ing ion ional ism ity ive ively ivity ization ize ized izer izing ly ment ness ous ously y",
    stop_list: None,
    stop_words: "a about above after again against all am an and any are aren as at be because \
        been before being below between both but by can could d did didn do does doesn doing don \
        down during each few for from further had has have having he her here hers herself him \
        himself his how i if in into is isn it its itself just ll m may me might more most must my \
        myself no nor not of off on once only or other ought our ours ourselves out over own \
        please re s same shall should so some such t than that the their theirs them themselves \
        then there these they this those through to too under until up ve very was we were what \
        when where which while who whom why will with would you your yours yourself yourselves",
};

pub static LANGUAGES: [Rules; 16] = [
    Rules {
        name: "czech",
        algorithm: Algorithm::Czech,
        endings: "ů ům ách ám ami ech em ého ému ém í ích ího ím ími ímu ý ých ým ými ou ová ové \
            ový ovi ost osti",
        stop_list: None,
        stop_words: "a aby ale ani bez by byl byla bylo být co do i já jak jaká jaké jaký jako je \
            jeho její jejich jen jsem jsme jsou k kde kdo kdy když ke která které který mi mohu \
            může můžu na nad ne nebo o od po pod pro proč před při s se si ta tak také ten tento \
            to toto u už v ve z za ze že",
    },
    Rules {
        name: "danish",
        algorithm: Algorithm::Danish,
        endings: "else elig en ende ene ens er ere eren erer erne ernes es et ets hed heden heder \
            ig lig",
        stop_list: Some("da"),
        stop_words: "hvem hvilke hvilken hvilket hvordan hvorfor hvornår kan",
    },
    Rules {
        name: "dutch",
        algorithm: Algorithm::DutchPorter,
        endings: "baar bar en end ene heden heid ig ing ingen lijk lijke se",
        stop_list: Some("nl"),
        stop_words: "waar waarom wanneer welk welke",
    },
    ENGLISH,
    Rules {
        name: "finnish",
        algorithm: Algorithm::Finnish,
        endings: "ssa sta lla lta lle ksi ine na ta tta en in iin den tten seen kin kaan ni si \
            nsa mme nne",
        stop_list: Some("fi"),
        stop_words: "kuinka milloin miten voi voin",
    },
    Rules {
        name: "french",
        algorithm: Algorithm::French,
        endings: "able ables aient ait ance ances ant ante antes ants ateur ateurs ation ations \
            atrice ée ées ement ements ence ences er era èrent euse euses eux ez ière ières if \
            ion ions ique iques ir isme issant issement issent iste ité ités ive ives ment",
        stop_list: Some("fr"),
        stop_words: "cela cet cette comment dois doit donc faut ils où peut peux pourquoi puis \
            quand quel quelle quelles quels quoi si",
    },
    Rules {
        name: "german",
        algorithm: Algorithm::German,
        endings: "em en end ende enden er erin ern es est heit heiten ig ige igen igkeit ik isch \
            ische ischen keit keiten lich liche lichen lichkeit ung ungen",
        stop_list: Some("de"),
        stop_words: "bitte wann warum wer wieso",
    },
    Rules {
        name: "italian",
        algorithm: Algorithm::Italian,
        endings: "abile abili abilità amente amento amenti ando anno ano are ata ate ati ato atore \
            atori azione azioni endo enza ere iamo ibile ica iche ici ico imento ire ita ite iti \
            ito iva ivo ività lità mente ono",
        stop_list: Some("it"),
        stop_words: "cosa devo posso può qual quali quando",
    },
    Rules {
        name: "norwegian",
        algorithm: Algorithm::Norwegian,
        endings: "ande ane ar else en ende ene ens er ers es et ets het heten heter ig lig",
        stop_list: Some("no"),
        stop_words: "hvilket",
    },
    Rules {
        name: "polish",
        algorithm: Algorithm::Polish,
        endings: "ać ach ając ająca ające ający ają ami ał ała ało ały ąc ąca ące ący ącego ących \
            ego ej em emu eć ich ić iej iem iego im imi ił iła iło om owi ów ych ym ymi ącej ącym \
            ącymi",
        stop_list: None,
        stop_words: "a aby albo ale bez by być był była było co czy dla dlaczego do gdy gdzie i \
            ich ja jak jaka jaki jakie jako jego jej jest jeśli już kiedy kto która które który \
            lub mi mogę może można na nad nie o od oraz po pod przed przez przy są się ta tak te \
            tego ten to tym u w we z za ze że",
    },
    Rules {
        name: "portuguese",
        algorithm: Algorithm::Portuguese,
        endings: "ação ações ada adas ado ador adores ados amente amento amentos amos ância ando \
            ar aram arão ava ável em ência ências endo er erão ica ico ida idade idades ido imento \
            indo ir irão iva ível ivo mente ução uções ária árias",
        stop_list: Some("pt"),
        stop_words: "devo faço onde pode porque posso quais quê",
    },
    Rules {
        name: "romanian",
        algorithm: Algorithm::Romanian,
        endings: "abil are area at ate ați ație ația ații ației ațiile ațiilor ator ând ează elor \
            ele ere esc ește ești ic ile ilor ire it itate ități iune iuni ul ului",
        stop_list: Some("ro"),
        stop_words: "când în și",
    },
    Rules {
        name: "russian",
        algorithm: Algorithm::Russian,
        endings: "ай айте ами ать ая ах его ей ейте ем ему енный енная енное енные ение ения ет \
            ие ией ий ими ите ить их ов ого ое ой ом ому ость ся уй уйте ую ые ый ым ыми ых ют \
            яй яйте ями ях",
        stop_list: Some("ru"),
        stop_words: "какие какое могу почему это",
    },
    Rules {
        name: "spanish",
        algorithm: Algorithm::Spanish,
        endings: "able ables ación aciones ada adas ado ador adores ados amente amiento amos an \
            ancia ando ándolo ándola ándolos ándolas ándose ar arán aron encia encias er erán ible \
            ica ico ida idad idades ido iendo imiento ir irán iva ivo logía logías mente ución \
            uciones",
        stop_list: Some("es"),
        stop_words: "cómo cuál cuáles cuándo debo dónde hago puede puedo quién",
    },
    Rules {
        name: "swedish",
        algorithm: Algorithm::Swedish,
        endings: "ad ade ande andet ar are arna ast at en ens er erna ernas es et het heten heter \
            ig lig or orna",
        stop_list: Some("sv"),
        stop_words: "ska",
    },
    Rules {
        name: "ukrainian",
        algorithm: Algorithm::Ukrainian,
        endings: "ай айте ами ання ати ах ей ення ий им ими ити их ів ій ість ії ією ого ому ої \
            ою ся увати уй уйте ями ях",
        stop_list: None,
        stop_words: "а або але без би був була було бути в від він вона вони до де для же з за \
            зі і із його її їх коли ми мені може можна можу на над не ні о по під при про та так \
            те ти то у хто це цей ця ці чи чому що щоб я як яка яке який які якщо",
    },
];
