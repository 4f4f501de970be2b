# The last booking is refused, so the first two are cancelled.
partners:
  flights/book: {reply: {booking: F-1}}
  hotels/book: {reply: <room><booking>H-1</booking></room>}
  cars/book: {status: 409, reply: no cars are left}
