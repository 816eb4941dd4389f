lull_sources(verify_sources verify)
target_sources(lull-objects PRIVATE ${verify_sources})
