- id: workspace-controller
  disabled: true
- id: office-to-pdf
  disabled: true
- insert:
    - id: web-ui-cure
      name: dsh-web-ui-cure
