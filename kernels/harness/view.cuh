// One field of a buffer, of any type and layout. Mirrors src/array/dtype.rs and `View` in src/device/harness.rs.
#pragma once

using u64 = unsigned long long;
using i64 = long long;

enum Type : u64 { I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64 };
enum Poison : u64 { LARGE, OPPOSITE, ONES };

__device__ inline u64 load(const char* at, u64 size) {
    if (size == 4) return *(const unsigned*)at;
    if (size == 8) return *(const u64*)at;
    return size == 2 ? *(const unsigned short*)at : *(const unsigned char*)at;
}

struct View {
    char* start;
    u64 count;
    u64 columns;
    u64 padding;  // bytes after each row
    u64 stride;
    u64 size;
    Type type;

    __device__ char* at(u64 index) const { return start + index * stride + (padding ? index / columns * padding : 0); }
    __device__ u64 bits(u64 index) const { return load(at(index), size); }

    __device__ void store(u64 index, u64 bits) const {
        char* cell = at(index);
        if (size == 4) *(unsigned*)cell = bits;
        else if (size == 8) *(u64*)cell = bits;
        else if (size == 2) *(unsigned short*)cell = bits;
        else *cell = bits;
    }

    __device__ bool is_float() const { return type >= F16; }
    __device__ bool is_signed() const { return type <= I64; }
    __device__ i64 extended(u64 bits) const { return is_signed() ? i64(bits << (64 - 8 * size)) >> (64 - 8 * size) : bits; }

    __device__ double decode(u64 bits) const {
        if (type == F32) return __uint_as_float(bits);
        if (type == F64) return __longlong_as_double(bits);
        if (type == BF16) return __uint_as_float(bits << 16);
        if (type != F16) return is_signed() ? double(extended(bits)) : double(bits);
        float wide;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"((unsigned short)bits));
        return wide;
    }

    __device__ u64 encode(double value) const {
        if (!is_float()) return i64(floor(value));
        if (type == F64) return __double_as_longlong(value);
        const unsigned single = __float_as_uint(float(value));
        if (type == F32) return single;
        if (type == BF16) return (single + 0x7fff + (single >> 16 & 1)) >> 16;
        unsigned short narrow;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow) : "f"(float(value)));
        return narrow;
    }

    __device__ u64 poison(Poison kind, u64 index) const {
        const u64 negative = (index & 1) != (kind == OPPOSITE);
        return ~0ull >> (64 - 8 * size) & (kind == ONES ? ~0ull : 0x5a5a5a5a5a5a5a5aull | negative << (8 * size - 1));
    }
};

#define FOR_EACH(index, count) \
    for (u64 index = u64(blockIdx.x) * blockDim.x + threadIdx.x; index < (count); index += u64(gridDim.x) * blockDim.x)
