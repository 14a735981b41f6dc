//! Tests of the query language, with the built-in tokeniser.

use kbdb_query::Synonyms;
use kbdb_query::analysis::{Node, Query};

use crate::language::Language;
use crate::lexicon::Lexicon;

const SYNONYMS: &str = "K8s\tkubernetes\nlogin\tlogins\tsign in\t!\n磁带机\ttape";

fn show(query: &Query, node: u32) -> String {
    let term = |term: &u32| query.terms[*term as usize].text.clone();
    let list =
        |nodes: &[u32], by| nodes.iter().map(|&n| show(query, n)).collect::<Vec<_>>().join(by);
    match &query.nodes[node as usize] {
        Node::Term(index) => term(index),
        Node::Phrase(terms) => {
            format!("'{}'", terms.iter().map(term).collect::<Vec<_>>().join(" "))
        }
        Node::Any(nodes) => format!("({})", list(nodes, " | ")),
        Node::All(nodes) => format!("({})", list(nodes, " & ")),
        Node::Without((kept, dropped)) => format!("({})", list(&[*kept, *dropped], " - ")),
    }
}

fn check(text: &str, expected: &str) {
    let mut lexicon = Lexicon::new(Language::english());
    let synonyms = Synonyms::new(SYNONYMS, &mut lexicon);
    let query = kbdb_query::parse(text, &mut lexicon, &synonyms);
    let root = (query.nodes.len() as u32).checked_sub(1);
    assert_eq!(root.map_or_default(|root| show(&query, root)), expected, "{text}");
}

#[test]
fn operators() {
    check("cat dog", "(cat | dog)");
    check("cat OR dog AND hen AND fox", "(cat | (dog & hen & fox))");
    check("(cat OR dog) AND hen", "((cat | dog) & hen)");
    check("cat dog -hen", "((cat | dog) - hen)");
    check("cat AND -hen", "(cat - hen)");
    check("cat (-hen -fox)", "(cat - (hen | fox))");
    check("cat -(hen AND fox) -\"red dogs\"", "(cat - ((hen & fox) | 'red dog'))");
    check("“red dogs” cat", "('red dog' | cat)");
}

#[test]
fn compounds_loosen_and_tighten_with_their_place() {
    check("getUser", "(getus | get | user)");
    check("cat AND getUser", "(cat & (getus | (get & user)))");
    check("cat AND user_id", "(cat & (user & id))");
    check("cat -user_id -getUser", "(cat - ('user id' | getus))");
    check("数据备份", "(数据 | 据备 | 备份)");
}

#[test]
fn broken_syntax_is_text() {
    check("", "");
    check("() \"\" -", "");
    check("AND cat OR", "(and | cat | or)");
    check("cat and dog", "(cat | and | dog)");
    check("(cat \"dog", "(cat | dog)");
    check("cat) main(hen) fox", "(cat | (main | hen) | fox)");
    check("code -1 -> --force", "(code | 1 | forc)");
    check("(cat)-dog", "(cat | dog)");
    check("-Wall", "wall");
    check(&format!("{}cat", "-(".repeat(5000)), "cat");
}

#[test]
fn synonyms_widen_words_and_nothing_else() {
    check("k8s", "(k8s | kubernet)");
    check("Logins fail", "(login | fail | 'sign in')");
    check("signing in", "(sign | in | login)");
    check("sign-in AND k8s", "(((sign & in) | login) & (k8s | kubernet))");
    check("用磁带机", "((用磁 | 磁带 | 带机) | tape)");
    check("sign \"cat\" in", "(sign | cat | in)");
    check("\"k8s\" -login -(k8s)", "(k8s - (login | k8s))");
    check("k8s*", "(k8s | k8s)");
    check("cat AND k8s-pod", "(cat & (k8s & pod))");
}
