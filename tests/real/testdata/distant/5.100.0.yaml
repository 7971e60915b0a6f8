program: {}
