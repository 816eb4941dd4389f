lull_embed(audit audit_nt_source formats/common/common.cl formats/nt/md4.cl formats/nt/row.cl
           formats/nt/short.cl)
lull_embed(audit audit_nt_long_source formats/common/common.cl formats/nt/md4.cl formats/nt/long.cl)
