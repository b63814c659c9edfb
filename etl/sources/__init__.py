"""Where logs come from: files, folders, buckets, archives and databases.

`scan.items_of` lists what the user named, `containers.list_large` lists a large archive, and
`reading.read_small` reads what was listed. Each step can run in another process.
`scan.Scanner` runs all three in this one.
"""
