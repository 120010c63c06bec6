// As much of Metal's library as naga's translation of `step.wgsl` uses, in CUDA.

#define DEVICE __device__ __forceinline__
#define thread
#define constant const
// CUDA has types of these names already.
#define uint2 metal_uint2
#define uint3 metal_uint3
#define uint4 metal_uint4

namespace metal {
using uint = unsigned int;

template <typename T, int N> struct Vector {
    T x, y, z, w;
    constexpr DEVICE Vector() : x(), y(), z(), w() {}
    constexpr DEVICE explicit Vector(T all) : x(all), y(all), z(all), w(all) {}
    constexpr DEVICE Vector(T a, T b, T c = T(), T d = T()) : x(a), y(b), z(c), w(d) {}
    template <typename U> constexpr DEVICE explicit Vector(Vector<U, N> v) : x(v.x), y(v.y), z(v.z), w(v.w) {}
    DEVICE T operator[](int i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
};
using uint2 = Vector<uint, 2>;
using uint3 = Vector<uint, 3>;
using uint4 = Vector<uint, 4>;

// The body of a function that works out `expression` for each component `i` of a vector.
#define EACH(result, expression)                                                                    \
    { auto at = [&](int i) { return expression; }; return Vector<result, N>(at(0), at(1), at(2), at(3)); }
#define VECTORS template <typename T, int N> DEVICE auto
#define BINARY(result, op)                                                                          \
    VECTORS operator op(Vector<T, N> a, Vector<T, N> b) EACH(result, a[i] op b[i])                  \
    VECTORS operator op(T a, Vector<T, N> b) EACH(result, a op b[i])                                \
    VECTORS operator op(Vector<T, N> a, T b) EACH(result, a[i] op b)
BINARY(T, +) BINARY(T, -) BINARY(T, *) BINARY(T, &) BINARY(T, |) BINARY(T, ^) BINARY(T, <<) BINARY(T, >>)
BINARY(bool, ==)

DEVICE uint min(uint a, uint b) { return a < b ? a : b; }
DEVICE uint max(uint a, uint b) { return a < b ? b : a; }
template <typename T> DEVICE T select(T a, T b, bool which) { return which ? b : a; }
VECTORS operator~(Vector<T, N> a) EACH(T, ~a[i])
VECTORS min(Vector<T, N> a, Vector<T, N> b) EACH(T, min(a[i], b[i]))
VECTORS max(Vector<T, N> a, Vector<T, N> b) EACH(T, max(a[i], b[i]))
VECTORS select(Vector<T, N> a, Vector<T, N> b, Vector<bool, N> which) EACH(T, which[i] ? b[i] : a[i])
DEVICE bool all(Vector<bool, 2> a) { return a.x && a.y; }
DEVICE void operator-=(uint2 &a, uint2 b) { a = a - b; }

DEVICE uint simd_shuffle(uint value, uint lane) { return __shfl_sync(~0u, value, lane); }
DEVICE uint simd_sum(uint value) { return __reduce_add_sync(~0u, value); }

enum class access { sample, write };
template <typename T, access A> struct texture2d {
    unsigned long long handle;
    DEVICE uint4 read(uint2 at, int) const {
        uint4 v;
        asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
            : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(handle), "r"(at.x), "r"(at.y));
        return v;
    }
    DEVICE void write(uint4 v, uint2 at) const {
        asm volatile("sust.p.2d.v4.b32.trap [%0, {%1, %2}], {%3, %4, %5, %6};"
                     :: "l"(handle), "r"(at.x), "r"(at.y), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));
    }
};
} // namespace metal

using metal::uint2;
