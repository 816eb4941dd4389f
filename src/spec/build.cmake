lull_sources(spec spec)
target_sources(lull PRIVATE ${spec})
