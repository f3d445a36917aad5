- insert:
    - id: test-driver
      name: uplink-test-driver
- id: agent-default-model
  config: { provider: script, model: s1 }
