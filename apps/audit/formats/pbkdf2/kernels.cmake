lull_embed(audit audit_pbkdf2_source formats/common/common.cl formats/kdf/unroll.cl
           formats/kdf/job.h formats/kdf/kdf.cl formats/kdf/sha512_start.h
           formats/pbkdf2/sha512_constants.h formats/pbkdf2/rotate.cl formats/pbkdf2/sha512.h
           formats/pbkdf2/chains.h formats/pbkdf2/pbkdf2.cl)
