- insert:
    - id: uplink
      name: dsh-uplink
# A patch replaces the row's whole config, so both providers are always named.
- id: web
  config:
    searchProvider: tavily
    fetchProvider: uplink
