//! Splits text into tokens, and steps through them.

use std::fmt::Display;
use std::str::FromStr;

use super::words::type_from_word;
use crate::Type;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

pub(super) fn error<T>(line: usize, message: impl Display) -> Parsed<T> {
    Err(ParseError { line, message: message.to_string() })
}

pub(super) const END_OF_LINE: &str = "\n";

pub(super) fn is_word_character(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.*+-$".contains(&byte)
}

/// A token is a word, a quoted string, `->`, one other character or [`END_OF_LINE`]. Empty lines
/// leave no token, and past the last line tokens are empty.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    tokens: Vec<(&'a str, usize)>,
    position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Parsed<Self> {
        let mut tokens = Vec::new();
        for (line, mut rest) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let before = tokens.len();
            while let Some(first) = rest.trim_start().chars().next() {
                rest = rest.trim_start();
                let length = match first {
                    '/' if rest.starts_with("//") => break,
                    '-' if rest.starts_with("->") => 2,
                    '"' => match rest[1..].find('"') {
                        Some(inside) => inside + 2,
                        None => return error(line, "the string is not closed"),
                    },
                    _ => word_length(rest).max(first.len_utf8()),
                };
                tokens.push((&rest[..length], line));
                rest = &rest[length..];
            }
            if tokens.len() > before {
                tokens.push((END_OF_LINE, line));
            }
        }
        Ok(Self { tokens, position: 0 })
    }

    pub fn line(&self) -> usize {
        self.tokens.get(self.position).or(self.tokens.last()).map_or(1, |token| token.1)
    }

    pub fn peek(&self) -> &'a str {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> &'a str {
        self.tokens.get(self.position + distance).map_or("", |token| token.0)
    }

    pub fn rest_of_line(&self) -> impl Iterator<Item = &'a str> {
        self.tokens[self.position..].iter().map(|token| token.0).take_while(|&it| it != END_OF_LINE)
    }

    pub fn skip_line(&mut self) {
        self.position += self.rest_of_line().count();
        self.eat(END_OF_LINE);
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(describe(token)) }
    }

    pub fn expected<T>(&self, what: impl Display) -> Parsed<T> {
        error(self.line(), format!("expected {what}, found {}", describe(self.peek())))
    }

    /// Takes the next token if `read` accepts it.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let Some(found) = read(self.peek()) else { return self.expected(what) };
        self.position += 1;
        Ok(found)
    }

    pub fn at_word(&self) -> bool {
        is_word(self.peek())
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.read(what, |token| is_word(token).then_some(token))
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.read("a number", |token| token.parse().ok())
    }

    /// `keyword number`.
    pub fn setting<T: FromStr>(&mut self, keyword: &str) -> Parsed<T> {
        self.expect(keyword)?;
        self.number()
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        self.read("a type", type_from_word)
    }

    /// `: type`, if it comes next.
    pub fn annotation(&mut self) -> Parsed<Option<Type>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        self.read("a string whose escapes are \\xNN", unquote)
    }

    pub fn string(&mut self) -> Parsed<String> {
        self.read("a string of UTF-8", |token| String::from_utf8(unquote(token)?).ok())
    }

    pub fn symbol(&mut self) -> Parsed<String> {
        self.expect("@")?;
        if self.at_word() { self.word("a name").map(String::from) } else { self.string() }
    }

    /// One item, or several with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses. An empty one may be left out.
    pub fn group<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.eat("(") || self.eat(")") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")")?;
        Ok(items)
    }
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| is_word_character(byte)).count()
}

fn is_word(token: &str) -> bool {
    !token.is_empty() && word_length(token) == token.len()
}

fn describe(token: &str) -> String {
    match token {
        "" => "the end of the text".into(),
        END_OF_LINE => "the end of the line".into(),
        _ => format!("`{token}`"),
    }
}

fn unquote(token: &str) -> Option<Vec<u8>> {
    let mut pieces = token.strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, plain) = piece.strip_prefix('x')?.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    Some(bytes)
}
