extends: v1.1
