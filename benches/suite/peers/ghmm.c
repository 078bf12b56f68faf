/* GHMM's discrete models, as functions on flat arrays for ghmm.py to call.
 * Each operation returns ln P summed over the records, or NaN if GHMM gives up. */

#include <ghmm/foba.h>
#include <ghmm/model.h>
#include <ghmm/reestimate.h>
#include <ghmm/rng.h>
#include <ghmm/viterbi.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Debian's library leaves these for ATLAS to supply. Only continuous models call them. */
void clapack_dgetrf(void) { abort(); }
void clapack_dgetri(void) { abort(); }
void clapack_dpotrf(void) { abort(); }

typedef struct {
    int count;
    int *lengths;
    int *symbols;
} Records;

/* States from `emitting` on are silent. Each of the others has the memory given in `orders` and
 * `width` entries in `emissions`. */
ghmm_dmodel *build(int n, int emitting, int symbols, const int *orders, int width,
                   const double *begin, const double *transitions, const double *emissions) {
    int in[n], out[n], order = 0;
    for (int i = 0; i < n; i++) {
        in[i] = out[i] = 0;
        for (int j = 0; j < n; j++) {
            in[i] += transitions[j * n + i] > 0;
            out[i] += transitions[i * n + j] > 0;
        }
        if (i < emitting && orders[i] > order) order = orders[i];
    }
    int type = GHMM_kDiscreteHMM | (emitting < n ? GHMM_kSilentStates : 0) |
               (order ? GHMM_kHigherOrderEmissions : 0);
    ghmm_dmodel *model = ghmm_dmodel_calloc(symbols, n, type, in, out);
    model->prior = -1;
    model->maxorder = order;
    for (int i = 0; i < n; i++) {
        ghmm_dstate *state = &model->s[i];
        state->pi = begin[i];
        state->b = realloc(state->b, width * sizeof(double));
        if (order) model->order[i] = orders[i];
        if (i < emitting)
            memcpy(state->b, emissions + (size_t)i * width, width * sizeof(double));
        else
            model->silent[i] = 1;
        state->in_states = state->out_states = 0;
        for (int j = 0; j < n; j++) {
            if (transitions[j * n + i] > 0) {
                state->in_id[state->in_states] = j;
                state->in_a[state->in_states++] = transitions[j * n + i];
            }
            if (transitions[i * n + j] > 0) {
                state->out_id[state->out_states] = j;
                state->out_a[state->out_states++] = transitions[i * n + j];
            }
        }
    }
    ghmm_rng_init();
    return model;
}

double forward(ghmm_dmodel *model, const Records *records) {
    double total = 0, ln_p;
    int *symbols = records->symbols;
    for (int r = 0; r < records->count; symbols += records->lengths[r++]) {
        if (ghmm_dmodel_forward_lean(model, symbols, records->lengths[r], &ln_p)) return NAN;
        total += ln_p;
    }
    return total;
}

/* Writes the emitting states of each best path to `path`. */
double viterbi(ghmm_dmodel *model, const Records *records, int *path) {
    double total = 0, ln_p;
    int *symbols = records->symbols, steps;
    for (int r = 0; r < records->count; symbols += records->lengths[r++]) {
        int *best = ghmm_dmodel_viterbi(model, symbols, records->lengths[r], &steps, &ln_p);
        if (!best || ln_p > 0) return NAN;
        for (int t = 0; t < steps; t++)
            if (!model->silent || !model->silent[best[t]]) *path++ = best[t];
        free(best);
        total += ln_p;
    }
    return total;
}

/* Writes one row of all states for each position. `beta` has room for the longest record. */
double posterior(ghmm_dmodel *model, const Records *records, int emitting, double *rows,
                 double *beta) {
    double total = 0, ln_p;
    int *symbols = records->symbols, n = model->N;
    for (int r = 0; r < records->count; symbols += records->lengths[r++]) {
        int length = records->lengths[r];
        double **alphas = malloc(2 * sizeof(double *) * length), **betas = alphas + length;
        double *scale = malloc(sizeof(double) * length);
        for (size_t t = 0; t < (size_t)length; t++, rows += n) {
            alphas[t] = rows;
            betas[t] = beta + t * n;
        }
        int failed = ghmm_dmodel_forward(model, symbols, length, alphas, scale, &ln_p) ||
                     ghmm_dmodel_backward(model, symbols, length, betas, scale);
        for (int t = 0; t < length; t++) {
            double sum = 0;
            for (int i = 0; i < emitting; i++) sum += alphas[t][i] *= betas[t][i];
            double share = 1 / sum;
            for (int i = 0; i < emitting; i++) alphas[t][i] *= share;
        }
        free(alphas);
        free(scale);
        if (failed) return NAN;
        total += ln_p;
    }
    return total;
}

/* Trains a copy of the model for one step and writes its transitions. GHMM does not give ln P. */
double baum_welch(ghmm_dmodel *model, const Records *records, double *transitions) {
    ghmm_dmodel *copy = ghmm_dmodel_copy(model);
    ghmm_dseq *set = ghmm_dseq_calloc(records->count);
    int *symbols = records->symbols;
    for (int r = 0; r < records->count; symbols += records->lengths[r++]) {
        set->seq[r] = symbols;
        set->seq_len[r] = records->lengths[r];
    }
    int failed = ghmm_dmodel_baum_welch_nstep(copy, set, 1, 0);
    for (int i = 0; i < copy->N; i++)
        for (int j = 0; j < copy->s[i].out_states; j++)
            transitions[i * copy->N + copy->s[i].out_id[j]] = copy->s[i].out_a[j];
    ghmm_dseq_subseq_free(set);
    ghmm_dmodel_free(&copy);
    return failed ? NAN : 0;
}

/* Draws sequences as long as the records. */
double generate(ghmm_dmodel *model, const Records *records) {
    for (int r = 0; r < records->count; r++) {
        int length = records->lengths[r];
        ghmm_dseq *drawn = ghmm_dmodel_generate_sequences(model, 0, length, 1, length);
        if (!drawn || drawn->seq_len[0] != length) return NAN;
        ghmm_dseq_free(&drawn);
    }
    return 0;
}
