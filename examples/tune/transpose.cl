/* Transposes a square matrix through tiles in local memory. TILE, ROWS and PAD are tuned. */
__kernel void transpose(__global float *out, __global const float *in, int n)
{
    __local float tile[TILE][TILE + PAD];
    int x = get_local_id(0), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    for (int y = get_local_id(1); y < TILE; y += ROWS)
        tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < TILE; y += ROWS)
        out[(left + y) * n + top + x] = tile[x][y];
}
