#pragma once

/* Compiles a function once for each level of x86-64. The loader picks the best that the node has,
 * so one build runs everywhere. Helpers must be inlined to benefit. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define VECTORISED
#endif

/* The size of explicit vectors: one AVX2 register. GCC would compare longer ones lane by lane on
 * processors without AVX-512, which is many times slower. */
enum { VECTOR_BYTES = 32 };

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Instrumented functions compile slowly and only one clone runs, so the sanitizer build has just
 * the one for AVX2. */
#if defined(__x86_64__) && !defined(__clang__) && defined(__SANITIZE_ADDRESS__)
#undef VECTORISED
#define VECTORISED __attribute__((target("arch=x86-64-v3")))
#endif
