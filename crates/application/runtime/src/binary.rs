//! The form in which applications store programs. `docs/program-binary.md` defines it.
//!
//! Every release reads what earlier ones wrote, so a change of layout needs a new version and must
//! leave the reader of the old one in place.

use std::sync::Arc;

use heddle_abi::ProgramKind;

const MAGIC: &[u8; 8] = b"\x89HEDDLE\n";
const VERSION: u32 = 1;
/// A kind is stored as its index here.
const KINDS: [ProgramKind; 3] =
    [ProgramKind::Object, ProgramKind::Library, ProgramKind::Executable];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary {
    pub kind: ProgramKind,
    /// The options of the step that made it. Their effect is already in the portable code.
    pub options: Vec<String>,
    pub portable: Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BinaryError {
    #[error("it is not a Heddle program binary")]
    Foreign,
    #[error("it has format version {0}, which this release of Heddle does not know")]
    UnknownVersion(u32),
    #[error("it is cut short or damaged")]
    Damaged,
}

impl Binary {
    pub fn encode(&self) -> Vec<u8> {
        let kind = KINDS.iter().position(|&kind| kind == self.kind).expect("all kinds are listed");
        let mut body = (kind as u32).to_le_bytes().to_vec();
        body.extend((self.options.len() as u64).to_le_bytes());
        for field in self.options.iter().map(String::as_bytes).chain([&*self.portable]) {
            body.extend((field.len() as u64).to_le_bytes());
            body.extend_from_slice(field);
        }
        [&MAGIC[..], &VERSION.to_le_bytes(), blake3::hash(&body).as_bytes(), &body].concat()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, BinaryError> {
        let mut reader = Reader(bytes.strip_prefix(MAGIC).ok_or(BinaryError::Foreign)?);
        match reader.array().map(u32::from_le_bytes) {
            Some(VERSION) => Self::decode_version_1(reader).ok_or(BinaryError::Damaged),
            Some(version) => Err(BinaryError::UnknownVersion(version)),
            None => Err(BinaryError::Damaged),
        }
    }

    fn decode_version_1(mut reader: Reader) -> Option<Self> {
        let checksum: [u8; blake3::OUT_LEN] = reader.array()?;
        if blake3::hash(reader.0) != checksum {
            return None;
        }
        let kind = *KINDS.get(u32::from_le_bytes(reader.array()?) as usize)?;
        let options = (0..u64::from_le_bytes(reader.array()?))
            .map(|_| String::from_utf8(reader.field()?.to_vec()).ok())
            .collect::<Option<_>>()?;
        let portable = reader.field()?.into();
        reader.0.is_empty().then_some(Self { kind, options, portable })
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn field(&mut self) -> Option<&'a [u8]> {
        let length = usize::try_from(u64::from_le_bytes(self.array()?)).ok()?;
        self.0.split_off(..length)
    }
}
