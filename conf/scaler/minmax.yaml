name: minmax
