# An environment's own addresses go in its weir.yaml, which overrides these.
processes:
  Order:
    partners:
      stock: {url: "http://127.0.0.1:7081/stock", timeout: 5s}
      payments: {url: "http://127.0.0.1:7081/payments"}
      shipping: {url: "http://127.0.0.1:7081/shipping"}
