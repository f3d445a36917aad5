/** A relay between the plugin and a gateway. A test can wait for its frames, and can break it. */
import net from 'node:net'
import { Receiver } from 'ws'
import { until } from './index.js'
import { listen } from './servers.js'

/** Adds the JSON frames that arrive on `socket` to `frames`. */
function recordFrames(socket, frames, isFromClient) {
  const receiver = new Receiver({ isServer: isFromClient })
  receiver.on('message', (data) => frames.push(JSON.parse(data)))
  let handshake = Buffer.alloc(0)
  socket.on('data', (data) => {
    // The receiver unmasks its input in place, so it gets a copy.
    if (!handshake) return receiver.write(Buffer.from(data))
    handshake = Buffer.concat([handshake, data])
    const end = handshake.indexOf('\r\n\r\n')
    if (end < 0) return
    receiver.write(handshake.subarray(end + 4))
    handshake = undefined
  })
}

export async function startGatewayRelay(t, target) {
  const links = new Set()
  /** The frames of both directions since the last cut. */
  let frames = []
  let isDown = false
  const server = net.createServer((client) => {
    if (isDown) return client.destroy()
    const onward = net.connect(target, '127.0.0.1').on('error', () => client.destroy())
    client.pipe(onward).pipe(client)
    recordFrames(client, frames, true)
    recordFrames(onward, frames, false)
    const link = { client, onward }
    links.add(link)
    client.on('close', () => (links.delete(link), onward.destroy()))
  })
  const { port } = await listen(t, server)
  const each = (act) => () => links.forEach(act)
  const frame = (matches, what) => until(() => frames.findLast(matches), what)
  /** Waits until the gateway has replied to a request that `matches`. */
  async function reply(matches) {
    const { id } = await frame((sent) => sent.type === 'req' && matches(sent), String(matches))
    await frame((received) => received.type === 'res' && received.id === id, `reply to ${id}`)
  }
  return {
    port,
    /** Waits for an event of this name whose payload holds `text`, and returns the payload. */
    async event(name, text = '') {
      const matches = ({ event, payload }) =>
        event === name && JSON.stringify(payload).includes(text)
      return (await frame(matches, `${name} ${text}`)).payload
    },
    /** Waits until the gateway has accepted a message that holds `text`. */
    accepted: (text) =>
      reply(
        ({ method, params }) => method.startsWith('chat.') && JSON.stringify(params).includes(text),
      ),
    /** Waits until the plugin has subscribed to its session again after a cut. */
    reconnected: () => reply(({ params }) => params?.session_id),
    /** The names of the events so far. */
    events: () => frames.flatMap(({ event }) => event ?? []),
    /** The methods of the requests so far. */
    methods: () => frames.flatMap(({ method }) => method ?? []),
    forgetFrames: () => void (frames.length = 0),
    /** Ends every connection. With `gapEnd`, new ones are turned away until that promise settles. */
    cut(gapEnd) {
      links.forEach(({ client }) => client.destroy())
      frames = []
      isDown = Boolean(gapEnd)
      void gapEnd?.finally(() => (isDown = false))
    },
    /** Leaves the connections half open. */
    stall: each(({ client, onward }) => (client.unpipe(), onward.unpipe())),
    /** Holds back what the plugin sends, until `release`. */
    hold: each(({ client }) => client.pause()),
    release: each(({ client }) => client.resume()),
  }
}
