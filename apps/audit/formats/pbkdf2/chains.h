/* How a batch's PBKDF2 chains lie on the device: each word of every chain in turn, so that
 * neighbouring items read neighbouring words. For host and device. */
#ifndef AUDIT_FORMATS_PBKDF2_CHAINS_H
#define AUDIT_FORMATS_PBKDF2_CHAINS_H

enum {
    CHAIN_INNER_PAD = 0,
    CHAIN_OUTER_PAD = 8,
    CHAIN_LINK = 16, /* the next round's inner hash */
    CHAIN_SUM = 24,  /* the first word of the key so far */
    CHAIN_WORDS,
};

#endif
