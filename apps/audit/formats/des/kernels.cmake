set(des_parts tables.h launch.h planes.cl filter.h circuits.h rounds.h keys.cl search.cl)
list(TRANSFORM des_parts PREPEND formats/des/)
lull_embed(audit audit_des_source formats/common/common.cl ${des_parts})
