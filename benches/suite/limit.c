/* Prints how many multiply-adds, and how many add-and-max pairs, on 64 bits this core can do in a
 * nanosecond when nothing else is in the way. */

#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
#include <immintrin.h>
typedef __m512d Vector;
#define MAX _mm512_max_pd
#elif defined(__AVX2__)
#include <immintrin.h>
typedef __m256d Vector;
#define MAX _mm256_max_pd
#else
#include <arm_neon.h>
typedef float64x2_t Vector;
#define MAX vmaxq_f64
#endif

typedef long long Whole __attribute__((vector_size(sizeof(Vector))));
typedef enum { MULTIPLY_ADD, ADD_MAX, WHOLE_ADD_MAX } Work;

/* Enough independent chains to hide each instruction's latency. */
enum { CHAINS = 12, TURNS = 1000000, TRIES = 20 };

static volatile double unknown = 0.5;

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static inline __attribute__((always_inline)) double rate(Work work) {
    double best = 0;
    for (int try = 0; try < TRIES; try++) {
        Vector chains[CHAINS], term = (Vector){0} + unknown, other = term - unknown * 4;
        Whole step = (Whole){0} + (long long)(unknown * 2);
        for (int c = 0; c < CHAINS; c++) chains[c] = term + unknown * c;
        double start = nanoseconds();
        for (int turn = 0; turn < TURNS; turn++)
#pragma GCC unroll 12
            for (int c = 0; c < CHAINS; c++)
                if (work == MULTIPLY_ADD)
                    chains[c] = chains[c] * term + other;
                else if (work == ADD_MAX)
                    chains[c] = MAX(chains[c] + term, other);
                else
                    chains[c] = MAX((Vector)((Whole)chains[c] + step), other);
        for (int c = 0; c < CHAINS; c++) {
            volatile Vector kept = chains[c];
            (void)kept;
        }
        double done = (double)TURNS * CHAINS * sizeof(Vector) / sizeof(double);
        double now = done / (nanoseconds() - start);
        if (now > best) best = now;
    }
    return best;
}

int main(void) {
    double plain = rate(ADD_MAX), whole = rate(WHOLE_ADD_MAX);
    printf("%f %f\n", rate(MULTIPLY_ADD), plain > whole ? plain : whole);
}
