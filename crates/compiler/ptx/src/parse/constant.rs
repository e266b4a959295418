//! Literals, and constant expressions with C's operators.

use heddle_abi::WARP_SIZE;

use std::cmp::Ordering;

use super::{Parser, Token};
use crate::error::{Error, Result};
use crate::syntax::Number::{self, Double, Signed, Single, Unsigned};

impl Parser<'_> {
    pub(super) fn constant(&mut self) -> Result<Number> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.nested(Self::constant)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::constant)?;
        let chosen = if self.defined(condition.integer())? != 0 { then } else { otherwise };
        Ok(match (then, otherwise, chosen) {
            (Unsigned(_), _, Signed(value)) | (_, Unsigned(_), Signed(value)) => {
                Unsigned(value as u64)
            }
            _ => chosen,
        })
    }

    /// A constant expression that gives an integer.
    pub(super) fn integer(&mut self) -> Result<u64> {
        let line = self.line;
        self.constant()?.integer().ok_or_else(|| Error::invalid(line, "expected an integer"))
    }

    /// One literal integer, which no operator continues.
    pub(super) fn count(&mut self) -> Result<u32> {
        let count = literal(self.text()).and_then(|number| number.integer()?.try_into().ok());
        let count = count.ok_or_else(|| self.expected("a 32-bit integer"))?;
        self.advance();
        Ok(count)
    }

    /// Takes the operators that bind more tightly than `weakest`.
    fn binary(&mut self, weakest: u8) -> Result<Number> {
        let mut left = self.unary()?;
        while let Some(strength) = strength(self.text()).filter(|&strength| strength > weakest) {
            let operator = self.advance();
            let right = self.nested(|this| this.binary(strength))?;
            left = self.defined(apply(operator, left, right))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Number> {
        if self.token != Token::Mark {
            let number = literal(self.text()).ok_or_else(|| self.expected("a number"))?;
            self.advance();
            return Ok(number);
        }
        let operator = match self.text() {
            "+" | "-" | "!" | "~" => self.advance(),
            "(" if matches!(self.ahead().text(), ".s64" | ".u64") => {
                self.advance();
                let cast = self.advance();
                self.expect(")").map(|()| cast)?
            }
            "(" => {
                self.advance();
                let inner = self.nested(Self::constant)?;
                return self.expect(")").map(|()| inner);
            }
            _ => return Err(self.expected("a number")),
        };
        let operand = self.nested(Self::unary)?;
        self.defined(match (operator, operand) {
            ("+", _) => Some(operand),
            ("-", Signed(value)) => Some(Signed(value.wrapping_neg())),
            ("-", Unsigned(value)) => Some(Unsigned(value.wrapping_neg())),
            ("-", Single(bits)) => Some(Single(bits ^ (1 << 31))),
            ("-", Double(value)) => Some(Double(-value)),
            ("!", _) => operand.integer().map(|value| truth(value == 0)),
            ("~", _) => operand.integer().map(|value| Unsigned(!value)),
            (".s64", _) => operand.integer().map(|value| Signed(value as i64)),
            _ => operand.integer().map(Unsigned),
        })
    }

    fn defined<T>(&self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| Error::invalid(self.line, "the constant expression has no value"))
    }
}

fn literal(text: &str) -> Option<Number> {
    if text == "WARP_SZ" {
        return Some(Signed(WARP_SIZE.into()));
    }
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
            return u32::from_str_radix(&text[2..], 16).ok().map(Single);
        }
        [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
            return u64::from_str_radix(&text[2..], 16).ok().map(f64::from_bits).map(Double);
        }
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0'..=b'9' | b'.', ..] if text.contains(['.', 'e', 'E']) => {
            return text.parse().ok().map(Double);
        }
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let unsigned = digits.strip_suffix('U');
    let value = u64::from_str_radix(unsigned.unwrap_or(digits), radix).ok()?;
    Some(i64::try_from(value).ok().filter(|_| unsigned.is_none()).map_or(Unsigned(value), Signed))
}

fn strength(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

fn truth(holds: bool) -> Number {
    Signed(holds.into())
}

fn apply(operator: &str, left: Number, right: Number) -> Option<Number> {
    if let (Double(a), Double(b)) = (left, right) {
        return Some(match operator {
            "+" => Double(a + b),
            "-" => Double(a - b),
            "*" => Double(a * b),
            "/" => Double(a / b),
            _ => compare(operator, a.partial_cmp(&b))?,
        });
    }
    let (a, b) = (left.integer()?, right.integer()?);
    let is_shift = matches!(operator, "<<" | ">>");
    let is_signed = matches!(left, Signed(_)) && (is_shift || matches!(right, Signed(_)));
    let shift = b.min(64) as u32;
    let bits = match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" if is_signed => (a as i64).checked_div(b as i64)? as u64,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a.unbounded_shl(shift),
        ">>" if is_signed => (a as i64).unbounded_shr(shift) as u64,
        ">>" => a.unbounded_shr(shift),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "&&" => return Some(truth(a != 0 && b != 0)),
        "||" => return Some(truth(a != 0 || b != 0)),
        _ if is_signed => return compare(operator, Some((a as i64).cmp(&(b as i64)))),
        _ => return compare(operator, Some(a.cmp(&b))),
    };
    Some(if is_signed { Signed(bits as i64) } else { Unsigned(bits) })
}

fn compare(operator: &str, order: Option<Ordering>) -> Option<Number> {
    Some(truth(match operator {
        "==" => order.is_some_and(Ordering::is_eq),
        "!=" => order.is_none_or(Ordering::is_ne),
        "<" => order.is_some_and(Ordering::is_lt),
        ">" => order.is_some_and(Ordering::is_gt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">=" => order.is_some_and(Ordering::is_ge),
        _ => return None,
    }))
}
