# Everything is booked, and nobody pays:
#   weir run samples/trip book -d '{"id": "T-1", "to": "Oslo"}' --mocks samples/trip/unpaid.yaml
partners:
  flights/book: {reply: {booking: F-1}, after: 2s}
  hotels/book: {reply: {booking: H-1}}
  cars/book: {reply: {booking: C-1}}
