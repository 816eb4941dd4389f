set(nt_common formats/common/common.cl formats/nt/md4.cl formats/nt/filter.cl)
lull_embed(audit audit_nt_source ${nt_common} formats/nt/row.cl formats/nt/short.cl)
lull_embed(audit audit_nt_long_source ${nt_common} formats/nt/long.cl)
lull_embed(audit audit_nt_fill_source ${nt_common} formats/nt/fill.cl)
