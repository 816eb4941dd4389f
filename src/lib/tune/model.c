/* A Gaussian process whose mean follows the prior, with rational quadratic kernels over weighted
 * traits. */
#include "lib/tune/model.h"

#include <math.h>
#include <string.h>

#define USUAL_NOISE .008F
#define WEIGHT_VARIANCE 1.F  /* of the logarithm of a weight */
#define LEAST_VARIANCE .035F /* of the scores, so that the first few do not make the model sure */
#define FIRST_TRUST 2.F      /* the evidence, in squared scores, that the prior itself counts as */

/* A small part of the likeness fades within one change of a parameter. It stands for quirks of the
 * compiler and the hardware, so that a good point's neighbours stay worth a try. */
#define QUIRK_SHARE .04F
#define QUIRK_RATE 15.F

#define ROUGHNESS .2F /* at 0, scores would change smoothly with a trait */

static float dot(const float *a, const float *b, size_t count)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static float gap(float a, float b)
{
    float apart = fabsf(a - b) < 1 ? fabsf(a - b) : 1;
    return apart * (ROUGHNESS + (1 - ROUGHNESS) * apart);
}

static float distance(const struct ll_model *model, const float *a, const float *b)
{
    float sum = 0;
    for (size_t i = 0; i < model->traits->count; i++)
        sum += model->weights[i] * gap(a[i], b[i]);
    return sum;
}

static float likeness(float distance)
{
    float far = 1 / (1 + distance / 2), near = 1 / (1 + QUIRK_RATE * distance / 2);
    return (1 - QUIRK_SHARE) * far * far + QUIRK_SHARE * near * near;
}

static float likeness_slope(float distance)
{
    float far = 1 / (1 + distance / 2), near = 1 / (1 + QUIRK_RATE * distance / 2);
    return -(1 - QUIRK_SHARE) * far * far * far - QUIRK_SHARE * QUIRK_RATE * near * near * near;
}

/* One step of forward substitution. */
static float solve_term(const struct ll_model *model, size_t i, float value, const float *terms)
{
    return (value - dot(model->factor[i], terms, i)) / model->factor[i][i];
}

static void extend(const struct ll_model *model, const float *row, float *terms, size_t from,
                   size_t to)
{
    for (size_t i = from; i < to; i++)
        terms[i] = likeness(distance(model, row, model->rows[i]));
    for (size_t i = from; i < to; i++)
        terms[i] = solve_term(model, i, terms[i], terms);
}

static void factor_row(struct ll_model *model, size_t i)
{
    float *terms = model->factor[i];
    extend(model, model->rows[i], terms, 0, i);
    terms[i] = sqrtf(fmaxf(1 - dot(terms, terms, i), 0) + model->noise * model->doubts[i]);
}

void ll_model_init(struct ll_model *model, const struct ll_traits *traits)
{
    model->traits = traits;
    model->count = 0;
    model->noise = USUAL_NOISE;
    for (size_t i = 0; i < traits->count; i++)
        model->weights[i] = traits->items[i].usual_weight;
}

void ll_model_add(struct ll_model *model, const uint16_t *point, float doubt)
{
    ll_traits_of(model->traits, point, model->rows[model->count]);
    model->priors[model->count] = ll_traits_prior(model->traits, model->rows[model->count]);
    model->doubts[model->count] = doubt;
    factor_row(model, model->count++);
}

/* Takes the mean out of values that have been through the inverse factor, and returns it. */
static float centre(float *values, const float *ones, size_t count)
{
    float mean = dot(ones, values, count) / dot(ones, ones, count);
    for (size_t i = 0; i < count; i++)
        values[i] -= mean * ones[i];
    return mean;
}

/* The mean and the trust are those of generalised least squares, so a cluster of good points counts
 * about once. */
void ll_model_update(struct ll_model *model)
{
    size_t count = model->count;
    float ones[LL_MODEL_SIZE], priors[LL_MODEL_SIZE], *residuals = model->residuals;
    for (size_t i = 0; i < count; i++) {
        ones[i] = solve_term(model, i, 1, ones);
        priors[i] = solve_term(model, i, model->priors[i], priors);
        residuals[i] = solve_term(model, i, model->scores[i], residuals);
    }
    float mean_prior = centre(priors, ones, count), mean_score = centre(residuals, ones, count);
    model->trust =
        (dot(priors, residuals, count) + FIRST_TRUST) / (dot(priors, priors, count) + FIRST_TRUST);
    model->mean = mean_score - model->trust * mean_prior;
    for (size_t i = 0; i < count; i++)
        residuals[i] -= model->trust * priors[i];
    model->variance = dot(residuals, residuals, count) / (float)count + LEAST_VARIANCE;
}

struct ll_prediction ll_model_predict(const struct ll_model *model, const uint16_t *point,
                                      struct ll_probe *probe)
{
    float row[LL_MAX_TRAITS];
    ll_traits_of(model->traits, point, row);
    if (!probe->known)
        probe->prior = ll_traits_prior(model->traits, row);
    extend(model, row, probe->terms, probe->known, model->count);
    probe->known = model->count;
    float open = fmaxf(1 - dot(probe->terms, probe->terms, model->count), 1e-6F);
    float expected = model->mean + model->trust * probe->prior;
    return (struct ll_prediction){expected + dot(probe->terms, model->residuals, model->count),
                                  sqrtf(open * model->variance)};
}

/* Row i of `inverse` becomes column i of the factor's inverse, from the diagonal on. */
static void invert_factor(struct ll_model *model)
{
    for (size_t i = 0; i < model->count; i++) {
        float *column = model->inverse[i];
        column[i] = 1 / model->factor[i][i];
        for (size_t k = i + 1; k < model->count; k++)
            column[k] = -dot(model->factor[k] + i, column + i, k - i) / model->factor[k][k];
    }
}

/* The slope of the log likelihood along the logarithm of each weight, and then of the noise. */
static void find_slopes(struct ll_model *model, float *slopes)
{
    size_t count = model->count, traits = model->traits->count;
    float pull[LL_MODEL_SIZE];
    invert_factor(model);
    memset(slopes, 0, (traits + 1) * sizeof *slopes);
    for (size_t i = 0; i < count; i++) {
        const float *column = model->inverse[i] + i, *a = model->rows[i];
        pull[i] = dot(column, model->residuals + i, count - i) / sqrtf(model->variance);
        slopes[traits] += (pull[i] * pull[i] - dot(column, column, count - i)) * model->noise *
                          model->doubts[i] / 2;
        for (size_t k = 0; k < i; k++) {
            const float *b = model->rows[k];
            float force = pull[i] * pull[k] - dot(column, model->inverse[k] + i, count - i);
            force *= likeness_slope(distance(model, a, b));
            for (size_t t = 0; t < traits; t++)
                slopes[t] += force * gap(a[t], b[t]) * model->weights[t];
        }
    }
}

/* Resilient propagation: a step grows while its slope keeps its sign, and shrinks when it turns. */
struct climber {
    float step, slope;
};

/* A log-normal belief holds the value near `usual` while there is little evidence. */
static void climb(struct climber *climber, float *value, float slope, float usual)
{
    slope -= logf(*value / usual) / WEIGHT_VARIANCE;
    float turn = slope * climber->slope;
    climber->step = turn > 0 ? climber->step * 1.2F : turn < 0 ? climber->step / 2 : .3F;
    climber->slope = slope;
    *value = fminf(fmaxf(*value * expf(copysignf(climber->step, slope)), 5e-4F), 50);
}

void ll_model_learn(struct ll_model *model, int steps)
{
    size_t traits = model->traits->count;
    struct climber climbers[LL_MAX_TRAITS + 1] = {0};
    float slopes[LL_MAX_TRAITS + 1];
    while (steps--) {
        find_slopes(model, slopes);
        for (size_t t = 0; t < traits; t++)
            climb(&climbers[t], &model->weights[t], slopes[t],
                  model->traits->items[t].usual_weight);
        climb(&climbers[traits], &model->noise, slopes[traits], USUAL_NOISE);
        for (size_t i = 0; i < model->count; i++)
            factor_row(model, i);
        ll_model_update(model);
    }
}
