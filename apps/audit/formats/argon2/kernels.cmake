lull_embed(audit audit_argon2_source formats/common/common.cl formats/kdf/unroll.cl
           formats/kdf/job.h formats/kdf/kdf.cl formats/kdf/sha512_start.h formats/argon2/blake2b.h
           formats/argon2/indexing.h formats/argon2/memory.cl formats/argon2/ends.cl
           formats/argon2/team.cl formats/argon2/fill.cl)
