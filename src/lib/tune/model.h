/* A Gaussian process that predicts a point's score from the scores of points like it. */
#ifndef LULL_LIB_TUNE_MODEL_H
#define LULL_LIB_TUNE_MODEL_H

#include "lib/tune/traits.h"

enum { LL_MODEL_SIZE = 256 };
typedef float ll_matrix[LL_MODEL_SIZE][LL_MODEL_SIZE];

/* A point as the model sees it. Each new observation costs it one more term, not a new solution. */
struct ll_probe {
    size_t known; /* how many observations `terms` covers */
    float prior;
    float terms[LL_MODEL_SIZE];
};

struct ll_model {
    const struct ll_traits *traits;
    float weights[LL_MAX_TRAITS];
    float noise; /* the variance that likeness does not explain, as a share of the rest */

    size_t count; /* of observations; set it to 0 to start again */
    float rows[LL_MODEL_SIZE][LL_MAX_TRAITS];
    float scores[LL_MODEL_SIZE], priors[LL_MODEL_SIZE];
    float doubts[LL_MODEL_SIZE]; /* each multiplies the noise */
    ll_matrix factor;            /* Cholesky's, of the observations' likeness */

    float mean, variance;
    float trust; /* the factor on the prior: 1 at first, and then what the scores bear out */
    float residuals[LL_MODEL_SIZE]; /* of the scores, through the inverse factor */
    ll_matrix inverse;              /* room for ll_model_learn() */
};

struct ll_prediction {
    float mean, deviation;
};

void ll_model_init(struct ll_model *model, const struct ll_traits *traits);

/* There must be room. Then set `scores`, all of which may change, and call ll_model_update(). */
void ll_model_add(struct ll_model *model, const uint16_t *point, float doubt);
void ll_model_update(struct ll_model *model);

/* Moves the weights and the noise towards those that explain the scores best. This changes the
 * factor, so that every probe must start again. */
void ll_model_learn(struct ll_model *model, int steps);

struct ll_prediction ll_model_predict(const struct ll_model *model, const uint16_t *point,
                                      struct ll_probe *probe);

#endif
