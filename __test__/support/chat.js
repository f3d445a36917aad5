import { randomUUID } from 'node:crypto'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { collect, open } from './index.js'

/** A mock gateway, and a session with it. */
export async function setUp(t, options, jiuwen) {
  const gateway = await startMockGateway(options)
  t.after(gateway.close)
  const settings = { jiuwen: { gatewayURL: gateway.url, ...jiuwen } }
  const uplink = open(t, settings)
  const sessionId = randomUUID()
  const sent = (method = 'chat.send') =>
    gateway.requests.filter((request) => request.method === method).map(({ params }) => params)
  return {
    gateway,
    settings,
    uplink,
    sessionId,
    sent,
    say: (text, more) => collect(uplink.chat({ sessionId, text, ...more })),
  }
}
