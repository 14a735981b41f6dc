//! The query language. Whatever is not well-formed syntax is text to search for.

/// Deeper parentheses count as text.
const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Expr<'a> {
    /// Text without white space.
    Word(&'a str),
    Phrase(&'a str),
    Any(Vec<Expr<'a>>),
    All(Vec<Expr<'a>>),
    /// Takes its matches away from the group that it stands in.
    Not(Box<Expr<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Symbol<'a> {
    Word(&'a str),
    Phrase(&'a str),
    Open,
    Close,
    Minus,
}

pub fn parse(text: &str) -> Expr<'_> {
    group(&mut symbols(text).as_slice())
}

/// Parentheses come out balanced. Those that touch a word's end, as in `main()`, are part of it.
fn symbols(text: &str) -> Vec<Symbol<'_>> {
    let mut symbols = Vec::with_capacity(16);
    let mut open = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (symbol, length) = if let Some((phrase, length)) = quoted(rest) {
            (Symbol::Phrase(phrase), length)
        } else if rest.starts_with('(') && open.len() < MAX_DEPTH {
            open.push(symbols.len());
            (Symbol::Open, 1)
        } else if rest.starts_with(')') && open.pop().is_some() {
            (Symbol::Close, 1)
        } else if excludes(rest) && starts_afresh(&text[..text.len() - rest.len()]) {
            (Symbol::Minus, 1)
        } else {
            let length = word_length(rest);
            (Symbol::Word(&rest[..length]), length)
        };
        symbols.push(symbol);
        rest = rest[length..].trim_start();
    }
    for unclosed in open.into_iter().rev() {
        symbols.remove(unclosed);
    }
    symbols
}

fn quoted(text: &str) -> Option<(&str, usize)> {
    let inside = text.strip_prefix(['"', '“'])?;
    let (phrase, after) = inside.split_once(['"', '”'])?;
    Some((phrase, text.len() - after.len()))
}

/// `--flag`, `-1` and `->` exclude nothing.
fn excludes(text: &str) -> bool {
    let next = text.strip_prefix('-').and_then(|rest| rest.chars().next());
    next.is_some_and(|c| c.is_alphabetic() || matches!(c, '"' | '“' | '(' | '_' | '@'))
}

fn starts_afresh(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == '(')
}

fn word_length(text: &str) -> usize {
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ')' if at > 0 => return at,
            _ if c.is_whitespace() => return at,
            _ => {}
        }
    }
    text.len()
}

/// Operands side by side are alternatives, and `AND` binds tighter.
fn group<'a>(symbols: &mut &[Symbol<'a>]) -> Expr<'a> {
    let mut alternatives: Vec<Expr> = Vec::with_capacity(symbols.len().min(16));
    loop {
        let operator = match **symbols {
            [Symbol::Word(word @ ("AND" | "OR")), next, ..]
                if next != Symbol::Close && !alternatives.is_empty() =>
            {
                *symbols = &symbols[1..];
                word
            }
            _ => "OR",
        };
        let Some(right) = operand(symbols) else {
            return Expr::Any(alternatives);
        };
        match alternatives.last_mut().filter(|_| operator == "AND") {
            Some(Expr::All(operands)) => operands.push(right),
            Some(left) => *left = Expr::All(vec![std::mem::replace(left, Expr::Word("")), right]),
            None => alternatives.push(right),
        }
    }
}

/// Nothing at the end of the text or of a group.
fn operand<'a>(symbols: &mut &[Symbol<'a>]) -> Option<Expr<'a>> {
    Some(match *symbols.split_off_first()? {
        Symbol::Word(word) => Expr::Word(word),
        Symbol::Phrase(phrase) => Expr::Phrase(phrase),
        Symbol::Open => group(symbols),
        Symbol::Close => return None,
        Symbol::Minus => {
            while let [Symbol::Minus, rest @ ..] = *symbols {
                *symbols = rest;
            }
            Expr::Not(Box::new(operand(symbols)?))
        }
    })
}
