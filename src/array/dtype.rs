//! The element types of buffers, and conversion between their bits and numbers.

use half::{bf16, f16};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The order is shared with `kernels/harness/view.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

/// Any element's value, exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl DType {
    /// Takes CUDA's names too, so that one axis can give both a template argument and a buffer's type.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "signed char" | "int8_t" => Self::I8,
            "short" | "int16_t" => Self::I16,
            "int" | "int32_t" => Self::I32,
            "long" | "long long" | "int64_t" => Self::I64,
            "unsigned char" | "uint8_t" => Self::U8,
            "unsigned short" | "uint16_t" => Self::U16,
            "unsigned" | "unsigned int" | "uint32_t" => Self::U32,
            "unsigned long" | "unsigned long long" | "size_t" | "uint64_t" => Self::U64,
            "half" | "__half" => Self::F16,
            "nv_bfloat16" | "__nv_bfloat16" => Self::Bf16,
            "float" => Self::F32,
            "double" => Self::F64,
            _ => return name.parse().ok(),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    pub fn is_signed_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The number in the low `size()` bytes of `bits`.
    pub fn decode(self, bits: u64) -> Number {
        let spare = 64 - 8 * self.size();
        match self {
            Self::F16 => Number::Float(f16::from_bits(bits as u16).to_f64()),
            Self::Bf16 => Number::Float(bf16::from_bits(bits as u16).to_f64()),
            Self::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Float(f64::from_bits(bits)),
            _ if self.is_signed_int() => Number::Int((((bits << spare) as i64) >> spare).into()),
            _ => Number::Int(((bits << spare) >> spare).into()),
        }
    }

    /// The bits of the nearest float, or of the integer below, wrapped as C would.
    pub fn encode(self, number: Number) -> u64 {
        match (self, number) {
            (Self::F16, _) => f16::from_f32(number.to_f64() as f32).to_bits().into(),
            (Self::Bf16, _) => bf16::from_f32(number.to_f64() as f32).to_bits().into(),
            (Self::F32, _) => (number.to_f64() as f32).to_bits().into(),
            (Self::F64, _) => number.to_f64().to_bits(),
            (_, Number::Int(value)) => value as u64 & self.mask(),
            (_, Number::Float(value)) => value.floor() as i64 as u64 & self.mask(),
        }
    }

    /// Like `encode`, but `None` where an integer type would change the number or a float type overflow.
    pub fn try_encode(self, number: Number) -> Option<u64> {
        let bits = self.encode(number);
        let kept = match (self.decode(bits), number) {
            (Number::Float(stored), _) => stored.is_finite() == number.to_f64().is_finite(),
            (Number::Int(stored), Number::Int(value)) => stored == value,
            (Number::Int(stored), Number::Float(value)) => stored as f64 == value,
        };
        kept.then_some(bits)
    }

    /// Ones in the bits that an element has.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }
}

/// A Rust type that buffers can hold.
pub trait Element: bytemuck::Pod + Send + Sync {
    const DTYPE: DType;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {
        $(impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        })*
    };
}

elements!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32, u64 => U64);
elements!(f16 => F16, bf16 => Bf16, f32 => F32, f64 => F64);
