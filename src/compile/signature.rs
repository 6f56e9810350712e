//! A kernel's parameters as `probe.cuh` reports them, and arguments checked and packed to fit.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::array::DType;
use crate::plan::{Arg, Buffer, Case, Launch, c_layout};
use crate::spec::Role;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
enum Kind {
    Other,
    Signed,
    Unsigned,
    Real,
    Boolean,
    Half,
    Bfloat,
    Pointer,
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Type {
    kind: Kind,
    size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    own: Type,
    pointee: Type,
}

/// An argument's bytes, with holes for the addresses of buffers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    pub bytes: Vec<u8>,
    /// An offset in `bytes`, and an index of the case's buffers.
    pub pointers: Vec<(usize, usize)>,
}

impl Packed {
    pub fn with_addresses(&self, addresses: &[u64]) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &(offset, buffer) in &self.pointers {
            bytes[offset..][..8].copy_from_slice(&addresses[buffer].to_le_bytes());
        }
        bytes
    }
}

impl Type {
    fn from_code(code: u32) -> Self {
        Self { kind: Kind::from_repr((code & 0xff) as usize).unwrap_or(Kind::Other), size: code as usize >> 8 }
    }

    fn dtype(self) -> Option<DType> {
        let prefix = match self.kind {
            Kind::Signed => "i",
            Kind::Unsigned | Kind::Boolean => "u",
            Kind::Real | Kind::Half => "f",
            Kind::Bfloat => "bf",
            _ => return None,
        };
        DType::from_name(&format!("{prefix}{}", 8 * self.size))
    }

    /// Whether a pointer to this type can stand for the buffer.
    fn can_view(self, buffer: &Buffer) -> bool {
        let held = buffer.fields[0].dtype;
        let raw = buffer.role == Role::Scratch || (buffer.stride == 1 && !held.is_float());
        match (self.dtype(), self.kind) {
            _ if raw || self.kind == Kind::Anything => true,
            _ if buffer.rows_of.is_some() => self.size == 8 && self.kind != Kind::Real,
            (_, Kind::Pointer) => false,
            (Some(DType::I8 | DType::U8), Kind::Signed | Kind::Unsigned) => true,
            (Some(_), _) if buffer.fields.len() > 1 => false,
            // Code with no `__half` handles its bits as integers.
            (Some(dtype), _) if !dtype.is_float() => {
                dtype.size() == held.size() && (!held.is_float() || held.size() == 2)
            }
            (Some(dtype), _) => dtype == held,
            (None, _) if buffer.fields.len() > 1 => self.size == buffer.stride,
            (None, _) => self.size.is_multiple_of(buffer.stride),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.dtype(), self.kind) {
            (_, Kind::Boolean) => f.write_str("bool"),
            (Some(dtype), _) => dtype.fmt(f),
            (_, Kind::Pointer) => f.write_str("a pointer"),
            (_, Kind::Anything) => f.write_str("void"),
            _ => write!(f, "a struct of {} bytes", self.size),
        }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.own.kind == Kind::Pointer { write!(f, "a pointer to {}", self.pointee) } else { self.own.fmt(f) }
    }
}

impl Parameter {
    /// From the bytes of a `signature`, which ends with a spare word.
    pub fn all_in(bytes: &[u8]) -> Vec<Self> {
        let codes = bytes.as_chunks().0.iter().map(|&code| Type::from_code(u32::from_le_bytes(code)));
        codes.tuples().map(|(own, pointee)| Self { own, pointee }).take_while(|one| one.own.size > 0).collect()
    }

    fn pack(self, arg: &Arg, case: &Case) -> Result<Packed, String> {
        let (dtype, is_pointer) = (self.own.dtype(), self.own.kind == Kind::Pointer);
        match arg {
            Arg::Null if is_pointer => pack(arg).map(|(packed, _)| packed),
            Arg::Null => Err("a null pointer".to_owned()),
            Arg::Buffer(index) => match &case.buffers[*index] {
                buffer if is_pointer && self.pointee.can_view(buffer) => pack(arg).map(|(packed, _)| packed),
                buffer if buffer.fields.len() > 1 => {
                    Err(format!("`{}`, whose structs have {} bytes", buffer.name, buffer.stride))
                }
                buffer => Err(format!("the {} buffer `{}`", buffer.fields[0].dtype, buffer.name)),
            },
            Arg::Scalar(value, Some(cast)) if dtype != Some(*cast) => Err(format!("{cast}({value})")),
            Arg::Scalar(value, _) if self.own.kind == Kind::Boolean && !matches!(value.as_whole(), Some(0 | 1)) => {
                Err(value.to_string())
            }
            Arg::Scalar(value, _) => scalar(value, dtype),
            Arg::Struct(_) => match pack(arg)?.0 {
                packed if self.own.kind == Kind::Other && packed.bytes.len() == self.own.size => Ok(packed),
                packed => Err(format!("a struct of {} bytes", packed.bytes.len())),
            },
        }
    }
}

fn scalar(value: &Value, dtype: Option<DType>) -> Result<Packed, String> {
    let dtype = dtype.ok_or_else(|| format!("the number {value}"))?;
    let bits = value.as_number().and_then(|number| dtype.try_encode(number));
    let bits = bits.ok_or_else(|| format!("{value}, which does not fit"))?;
    Ok(Packed { bytes: bits.to_le_bytes()[..dtype.size()].to_vec(), pointers: Vec::new() })
}

/// An argument that says its own type, and its alignment.
fn pack(arg: &Arg) -> Result<(Packed, usize), String> {
    match arg {
        Arg::Null => Ok((Packed { bytes: vec![0; 8], pointers: Vec::new() }, 8)),
        Arg::Buffer(index) => Ok((Packed { bytes: vec![0; 8], pointers: vec![(0, *index)] }, 8)),
        Arg::Scalar(value, cast) => scalar(value, *cast).map(|packed| (packed.clone(), packed.bytes.len())),
        Arg::Struct(fields) => {
            let fields: Vec<_> = fields.iter().map(pack).try_collect()?;
            let (offsets, size, alignment) = c_layout(fields.iter().map(|(field, align)| (field.bytes.len(), *align)));
            let mut whole = Packed { bytes: vec![0; size.max(1)], pointers: Vec::new() };
            for ((field, _), offset) in fields.iter().zip(offsets) {
                whole.bytes[offset..][..field.bytes.len()].copy_from_slice(&field.bytes);
                whole.pointers.extend(field.pointers.iter().map(|&(at, buffer)| (offset + at, buffer)));
            }
            Ok((whole, alignment))
        }
    }
}

pub fn bind(launch: &Launch, parameters: &[Parameter], case: &Case) -> Result<Vec<Packed>, String> {
    let Launch { kernel, args, place, .. } = launch;
    if args.len() != parameters.len() {
        let (count, types) = (parameters.len(), parameters.iter().join(", "));
        return Err(format!("{place}: `{kernel}` takes {count} argument(s) ({types}), and `args` has {}", args.len()));
    }
    let pack = |(index, (arg, parameter)): (usize, (&Arg, &Parameter))| {
        let refusal =
            |given| format!("{place}: argument {} of `{kernel}` is {parameter}, and is given {given}", index + 1);
        parameter.pack(arg, case).map_err(refusal)
    };
    args.iter().zip(parameters).enumerate().map(pack).collect()
}
