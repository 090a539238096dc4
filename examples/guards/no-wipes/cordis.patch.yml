- insert:
    - id: no-wipes
      name: no-wipes
      config:
        words: rm -rf
