//! Cuts text into tokens.

use logos::{FilterResult, Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0b\x0c]+")]
pub enum Token {
    #[regex(r"[a-zA-Z][a-zA-Z0-9_$]*|[_$%][a-zA-Z0-9_$]+")]
    Name,
    /// A directive, a modifier or a selector, with its dot. It may also be a number such as `.5`.
    #[regex(r"\.[a-zA-Z0-9_$][a-zA-Z0-9_$:]*", take_exponent)]
    Dotted,
    /// Whatever starts like a number. The parser finds out whether it is one.
    #[regex(r"[0-9][a-zA-Z0-9_.]*", take_exponent)]
    Number,
    #[token("\"", take_string)]
    String,
    #[regex(r"[-+*/%&|^~!<>=?:;,@_(){}\[\]]|<<|>>|<=|>=|==|!=|&&|\|\|")]
    Mark,
    /// Never given. The preprocessor's line markers and old debugging data count as comments.
    #[token("/*", skip_block_comment)]
    #[token("//", skip_line)]
    #[token("#", skip_line)]
    #[token("@@", skip_line)]
    Comment,
    /// Text that is no token.
    Stray,
    End,
}

/// Continues `1.5e` or `.5E` with a signed exponent.
fn take_exponent(lexer: &mut Lexer<Token>) {
    let is_decimal = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if lexer.slice().strip_suffix(['e', 'E']).is_some_and(is_decimal)
        && let Some(digits) = lexer.remainder().strip_prefix(['+', '-'])
    {
        lexer.bump(1 + digits.bytes().take_while(u8::is_ascii_digit).count());
    }
}

fn take_string(lexer: &mut Lexer<Token>) -> bool {
    let mut bytes = lexer.remainder().bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'"' => {
                lexer.bump(index + 1);
                return true;
            }
            b'\n' => break,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    false
}

fn skip_line(lexer: &mut Lexer<Token>) -> logos::Skip {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
    logos::Skip
}

fn skip_block_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), ()> {
    let Some(end) = lexer.remainder().find("*/") else { return FilterResult::Error(()) };
    lexer.bump(end + 2);
    FilterResult::Skip
}
