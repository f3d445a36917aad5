- insert:
    - id: uplink
      name: dsh-uplink
    # It has no id, so it is not listed and cannot be switched off by itself.
    - name: dsh-uplink/standby
# A patch replaces the row's whole config, so both providers are always named.
- id: web
  config:
    searchProvider: tavily
    fetchProvider: uplink
