lull_sources(cache_sources cache)
target_sources(lull-objects PRIVATE ${cache_sources})
