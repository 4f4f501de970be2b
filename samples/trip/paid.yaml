# The payment comes with a day to spare.
partners:
  flights/book: {reply: {booking: F-1}}
  hotels/book: {reply: {booking: H-1}}
  cars/book: {reply: {booking: C-1}}
messages:
  - {after: 29d, operation: pay, body: {id: T-1, amount: 940}}
