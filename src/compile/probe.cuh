// Makes the compiler write each kernel's mangled name and parameter types into the PTX. It includes nothing.
struct __half;
struct __nv_bfloat16;

namespace warpsweep_probe {

// The order is shared with `Kind` in signature.rs.
enum Kind { other, signed_int, unsigned_int, real, boolean, half, bfloat, pointer, anything };

template <class T> struct kind_of { enum { value = __is_enum(T) ? signed_int : other }; };
template <class T> struct kind_of<const T> : kind_of<T> {};
template <class T> struct kind_of<volatile T> : kind_of<T> {};
template <class T> struct kind_of<const volatile T> : kind_of<T> {};
template <class T> struct kind_of<T*> { enum { value = pointer }; };
template <class T> struct kind_of<T* __restrict__> { enum { value = pointer }; };
#define WARPSWEEP_KIND(T, kind) template <> struct kind_of<T> { enum { value = kind }; };
#define WARPSWEEP_INTEGER(T) WARPSWEEP_KIND(signed T, signed_int) WARPSWEEP_KIND(unsigned T, unsigned_int)
WARPSWEEP_INTEGER(char) WARPSWEEP_INTEGER(short) WARPSWEEP_INTEGER(int) WARPSWEEP_INTEGER(long)
WARPSWEEP_INTEGER(long long) WARPSWEEP_KIND(char, signed_int) WARPSWEEP_KIND(bool, boolean)
WARPSWEEP_KIND(float, real) WARPSWEEP_KIND(double, real) WARPSWEEP_KIND(void, anything)
WARPSWEEP_KIND(::__half, half) WARPSWEEP_KIND(::__nv_bfloat16, bfloat)

// The kind in the low byte and the size above it. An incomplete type has size 0.
template <class T, class = decltype(sizeof(0))> struct code { enum : unsigned long long { value = anything }; };
template <class T> struct code<T, decltype(sizeof(T))> {
    enum : unsigned long long { value = kind_of<T>::value | sizeof(T) << 8 };
};
template <> struct code<void> { enum : unsigned long long { value = anything }; };

// A parameter's code, and above it that of what it points to.
template <class T> struct word : code<T> {};
template <class T> struct word<T*> {
    enum : unsigned long long { value = code<T*>::value | code<T>::value << 32 };
};

template <class... Parameters> struct signature {
    using entry = void (*)(Parameters...);
    unsigned long long words[sizeof...(Parameters) + 1] = {word<Parameters>::value...};
};

template <class... Parameters> __device__ signature<Parameters...> of(void (*)(Parameters...));

}  // namespace warpsweep_probe

#define WARPSWEEP_SIGNATURE(index, ...) __device__ decltype(warpsweep_probe::of(__VA_ARGS__)) warpsweep_signature_##index{};

// NVRTC has a call for the name. Taking a kernel's address changes its machine code, so this is cut from the PTX.
#ifdef __CUDACC_RTC__
#define WARPSWEEP_ENTRY(index, ...)
#else
#define WARPSWEEP_ENTRY(index, ...) \
    __device__ decltype(warpsweep_signature_##index)::entry warpsweep_entry_##index = __VA_ARGS__;
#endif
