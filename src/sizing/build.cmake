lull_sources(sizing_sources sizing)
target_sources(lull-objects PRIVATE ${sizing_sources})
