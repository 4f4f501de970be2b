partners:
  bank/debit: [{status: 503}, {status: 503}, {reply: {receipt: R-1}}]
