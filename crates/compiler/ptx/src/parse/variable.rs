//! Declarations of variables, and their initializers.

use super::{Parser, Token};
use crate::error::{Error, Result};
use crate::syntax::{Initial, Linkage, Variable};
use crate::types::{StateSpace, Type};
use crate::{MAX_NESTING, MAX_TEXT_BYTES};

/// Far past any memory, yet sums of sizes cannot overflow.
const MAX_VARIABLE_BYTES: u64 = 1 << 38;
const MAX_ALIGN: u32 = 1 << 23;

/// What a declaration says before its names.
#[derive(Clone, Copy)]
struct Kind {
    linkage: Linkage,
    space: StateSpace,
    ty: Type,
    lanes: u32,
    align: u32,
}

/// An initializer, as far as it has been read.
struct Filling<'t> {
    ty: Type,
    initial: Initial<'t>,
    /// How many bytes are still to come of an address that is given byte by byte.
    missing: u32,
}

impl<'t> Parser<'t> {
    /// One declaration, up to its semicolon.
    pub(super) fn variables(
        &mut self,
        linkage: Linkage,
        mut declare: impl FnMut(Variable<'t>),
    ) -> Result<()> {
        let kind = self.kind(linkage)?;
        self.separated(|this| this.variable(kind).map(&mut declare))?;
        self.expect(";")
    }

    pub(super) fn parameter(&mut self) -> Result<Variable<'t>> {
        if !matches!(self.text(), ".param" | ".reg") {
            return Err(self.expected("a parameter"));
        }
        let kind = self.kind(Linkage::Internal)?;
        let parameter = self.variable(kind)?;
        if kind.space == StateSpace::Reg && (kind.lanes > 1 || parameter.family.is_some()) {
            return Err(Error::unsupported(parameter.line, "a parameter of several registers"));
        }
        Ok(parameter)
    }

    fn kind(&mut self, linkage: Linkage) -> Result<Kind> {
        let space = self.text().strip_prefix('.').and_then(StateSpace::named);
        self.refuse_textures()?;
        let space = space.ok_or_else(|| self.expected("a declaration"))?;
        self.advance();
        let (mut ty, mut lanes, mut align) = (None, 1, 1);
        while self.token == Token::Dotted {
            self.refuse_textures()?;
            match self.text() {
                ".align" => align = self.alignment()?,
                ".attribute" => self.attribute()?,
                ".v2" | ".v4" => lanes = if self.advance() == ".v2" { 2 } else { 4 },
                // What follows describes the memory that a parameter points to.
                ".ptr" => {
                    self.advance();
                    _ = [".global", ".const", ".shared", ".local"].iter().any(|it| self.eat(it));
                    if self.text() == ".align" {
                        self.alignment()?;
                    }
                }
                word => {
                    let named = Type::named(&word[1..]).filter(|_| ty.is_none());
                    ty = Some(named.ok_or_else(|| self.expected("one type and a name"))?);
                    self.advance();
                }
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        if ty == Type::Pred && space != StateSpace::Reg {
            return Err(Error::invalid(self.line, "only a register can be a predicate"));
        }
        Ok(Kind { linkage, space, ty, lanes, align: align.max(ty.bytes() * lanes) })
    }

    fn refuse_textures(&self) -> Result<()> {
        match self.text() {
            word @ (".tex" | ".texref" | ".samplerref" | ".surfref") => {
                Err(Error::unsupported(self.line, format_args!("the texture variable '{word}'")))
            }
            _ => Ok(()),
        }
    }

    /// `.managed` and `.unified` ask for one address on host and device, which everything has.
    pub(super) fn attribute(&mut self) -> Result<()> {
        self.advance();
        self.skip_group("(", ")")
    }

    fn alignment(&mut self) -> Result<u32> {
        let line = self.line;
        self.advance();
        let message = format_args!("an alignment must be a power of two, up to {MAX_ALIGN}");
        let align = Some(self.count()?).filter(|&it| it.is_power_of_two() && it <= MAX_ALIGN);
        align.ok_or_else(|| Error::invalid(line, message))
    }

    fn variable(
        &mut self,
        Kind { linkage, space, ty, lanes, align }: Kind,
    ) -> Result<Variable<'t>> {
        let line = self.line;
        let name = if self.text() == "_" { self.advance() } else { self.name()? };
        let mut family = None;
        if self.eat("<") {
            if space != StateSpace::Reg {
                return Err(Error::unsupported(line, "a family of variables in memory"));
            }
            family = Some(self.count()?);
            self.expect(">")?;
        }

        let mut lengths = Vec::new();
        while space != StateSpace::Reg && lengths.len() < MAX_NESTING as usize && self.eat("[") {
            let is_open = lengths.is_empty() && self.text() == "]";
            lengths.push(if is_open { 0 } else { self.integer()? });
            self.expect("]")?;
        }
        let is_array = !lengths.is_empty();
        lengths.extend((lanes > 1).then_some(u64::from(lanes)));
        // The sizes of an element, of a row and so on, up to the whole.
        let mut sizes = vec![u64::from(ty.bytes())];
        for length in lengths.into_iter().rev() {
            let size = sizes[sizes.len() - 1].checked_mul(length);
            let size = size.filter(|&size| size <= MAX_VARIABLE_BYTES);
            sizes.push(size.ok_or_else(|| Error::invalid(line, "the variable is too large"))?);
        }
        let mut size = sizes[sizes.len() - 1];

        let mut filling = Filling { ty, initial: Initial::default(), missing: 0 };
        if self.eat("=") {
            if !matches!(space, StateSpace::Global | StateSpace::Const) {
                return Err(Error::invalid(line, "only .global and .const have initializers"));
            }
            size = self.initializer(&mut filling, &sizes, 0)?;
            if filling.missing != 0 {
                return Err(partial_address(line));
            }
        }
        let initial = filling.initial;
        Ok(Variable {
            line,
            name,
            linkage,
            space,
            ty,
            lanes,
            is_array,
            size,
            align,
            family,
            initial,
        })
    }

    /// Reads the value at offset `start` whose size is the last of `sizes`. Gives that size, which
    /// the value decides if it was unknown.
    fn initializer(&mut self, filling: &mut Filling<'t>, sizes: &[u64], start: u64) -> Result<u64> {
        let &[.., step, size] = sizes else {
            return self.element(filling, start).map(|()| sizes[0]);
        };
        self.expect("{")?;
        let mut used = 0;
        self.list("}", |this| {
            let room = if size == 0 { MAX_VARIABLE_BYTES } else { size };
            if step == 0 || used + step > room {
                return Err(Error::invalid(this.line, "the initializer has too many elements"));
            }
            let inner = &sizes[..sizes.len() - 1];
            used += this.nested(|this| this.initializer(filling, inner, start + used))?;
            Ok(())
        })?;
        Ok(size.max(used))
    }

    fn element(&mut self, filling: &mut Filling<'t>, at: u64) -> Result<()> {
        let (line, ty) = (self.line, filling.ty);
        let bits = if self.token == Token::Number && self.ahead().text() == "(" {
            self.masked(filling, at)?
        } else if self.is_at_symbol() {
            let (symbol, offset) = self.symbol_address()?;
            if ty.bits() != 64 {
                return Err(partial_address(line));
            }
            filling.initial.addresses.push((at, symbol));
            offset
        } else {
            let bits = self.constant()?.bits_as(ty);
            bits.ok_or_else(|| Error::invalid(line, format_args!("the number is no {ty}")))?
        };

        let bytes = &mut filling.initial.bytes;
        self.initial_bytes += at as usize + ty.bytes() as usize - bytes.len();
        if self.initial_bytes > MAX_TEXT_BYTES {
            let message = format_args!("the initializers span over {} MiB", MAX_TEXT_BYTES >> 20);
            return Err(Error::invalid(line, message));
        }
        bytes.resize(at as usize, 0);
        bytes.extend(&u128::from(bits).to_le_bytes()[..ty.bytes() as usize]);
        Ok(())
    }

    /// `0xff00(value)`, which is how a packed struct gets the bytes of an address, one by one.
    fn masked(&mut self, filling: &mut Filling<'t>, at: u64) -> Result<u64> {
        let (line, mask) = (self.line, self.integer()?);
        let byte = (0..8).find(|byte| mask == 0xff << (8 * byte));
        let byte = byte.ok_or_else(|| Error::invalid(line, "a mask must pick one byte"))?;
        self.expect("(")?;
        let value = if self.is_at_symbol() {
            let (symbol, offset) = self.symbol_address()?;
            let addresses = &mut filling.initial.addresses;
            if filling.missing == 0 {
                addresses.push((at, symbol));
                filling.missing = 8;
            }
            let is_next = byte + filling.missing == 8
                && addresses.last() == Some(&(at.wrapping_sub(byte.into()), symbol));
            if !is_next {
                return Err(partial_address(line));
            }
            filling.missing -= 1;
            offset
        } else {
            self.integer()?
        };
        self.expect(")").map(|()| (value & mask) >> (8 * byte))
    }

    pub(super) fn is_at_symbol(&self) -> bool {
        self.token == Token::Name && self.text() != "WARP_SZ"
    }

    /// `name+8` or `generic(name)+8`, which are the same address.
    fn symbol_address(&mut self) -> Result<(&'t str, u64)> {
        let mut symbol = self.name()?;
        if symbol == "generic" && self.eat("(") {
            symbol = self.name()?;
            self.expect(")")?;
        }
        Ok((symbol, self.offset()? as u64))
    }

    /// The `+8` or `-8` that may follow a name.
    pub(super) fn offset(&mut self) -> Result<i64> {
        Ok(if matches!(self.text(), "+" | "-") { self.integer()? as i64 } else { 0 })
    }
}

fn partial_address(line: u32) -> Error {
    Error::unsupported(line, "an initializer with less than all 64 bits of an address")
}
