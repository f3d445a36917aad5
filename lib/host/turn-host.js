/** Carries out a Jiuwen turn's requests to DSH, and tells the turn what changes while it runs. */
import { warn } from './errors.js'
import { permissionFacts, planModeOf } from './session.js'

/** @import { HostRequest } from '../native/binding.js' */

/**
 * @typedef {{ [Request in HostRequest as Request['type']]: (request: Request, signal: AbortSignal)
 *   => unknown }} Handlers
 */

/**
 * @param {Dsh.Context} ctx
 * @param {any} agent It is absent for a call that belongs to no session.
 * @param {{ cwd?: string, isSideCall: boolean }} request
 */
export function turnHost(ctx, agent, { cwd, isSideCall }) {
  const session = agent?.session
  const waiting = () => [...(agent?.inbox?.nextStep ?? []), ...(agent?.inbox?.nextTurn ?? [])]
  /** The requests in progress. @type {Map<number, AbortController>} */
  const open = new Map()

  /** @type {Handlers} */
  const handlers = {
    approve({ toolName, reason }, signal) {
      return ctx
        .get('approval')
        ?.request({ toolName, reason: reason.en, displayReason: reason, agent, signal })
    },
    ask: ({ questions }, signal) => ctx.get('userQuestions')?.ask({ questions, agent, signal }),
    withdraw: ({ id }) => open.get(id)?.abort(),
    sections: async () =>
      (await ctx.get('systemPrompt')?.assemble({ scope: agent, agent }))?.sections,
    skills: () => ctx.get('skills')?.list({ scope: agent, cwd }),
    skill: ({ name }) => ctx.get('skills').get(name, { scope: agent, cwd }),
    image: async ({ attachment }) =>
      Buffer.from((await ctx.get('attachments').readImage(attachment)).data).toString('base64'),
    /**
     * An adapter gets only a line of text for each file, so the files are read from the session.
     */
    files({ messageId }) {
      /** @type {{ type: string, attachment: object }[]} */
      const blocks =
        session
          ?.deriveMessages()
          .findLast((/** @type {{ id: string }} */ { id }) => id === messageId)?.content ?? []
      return blocks
        .filter(({ type }) => type === 'file')
        .map(({ attachment }) => ({
          ...attachment,
          path: ctx.get('attachments').fileHostPath(attachment),
        }))
    },
    /**
     * DSH gives each queued message a turn of its own, but delivers all the messages of the next
     * step together. So the messages are moved to the next step.
     */
    gather({ ids }) {
      for (const id of ids) {
        const message = waiting().find((other) => other.id === id)
        if (message && agent.inbox.remove(id)) agent.inbox.append('next-step', message)
      }
    },
    title: () => session && ctx.get('sessionTitle')?.get(session)?.title,
    /**
     * The change waits for the end of the turn, because during a turn DSH would queue it without
     * showing it.
     */
    plan({ isActive }) {
      const stopListening = ctx.on('session/event', (other, { type }) => {
        if (other !== session || type !== 'turn/end') return
        stopListening()
        Promise.resolve()
          .then(() => planModeOf(ctx, agent)?.set(agent, isActive))
          .catch((error) => warn(`Plan mode was not synced: ${error.message}`))
      })
    },
    emit({ names, sessionId = null, event, payload }) {
      const data = { sessionId, event, payload }
      for (const name of names) ctx.emit(name, data)
    },
  }

  /** @type {import('../engine.js').TurnHost} */
  const host = {
    watchInbox(tell) {
      const arrived = (/** @type {object} */ message) => !isSideCall && tell(message)
      waiting().forEach(arrived)
      const stopListening = ctx.on(
        'agent/inbox/inserted',
        (event) => void (event.agent === agent && arrived(event.message)),
      )
      return () => {
        stopListening()
        for (const controller of open.values()) controller.abort()
      }
    },
    watchPermissions: (tell) =>
      ctx.on('session/event', (other, { type }) => {
        if (other !== session || !['permission/preset', 'sandbox/mode'].includes(type)) return
        // A change of preset is several events, so the permissions are read after the last of them.
        Promise.resolve()
          .then(() => tell(permissionFacts(ctx, session)))
          .catch((error) => warn(`The permissions were not passed on: ${error.message}`))
      }),
    async serve(id, request) {
      const kind = request.type
      const handle = /** @type {(request: HostRequest, signal: AbortSignal) => unknown} */ (
        handlers[kind]
      )
      const controller = new AbortController()
      open.set(id, controller)
      try {
        // The value goes through JSON here, so that the catch below handles one that cannot be
        // sent.
        return JSON.parse(JSON.stringify((await handle(request, controller.signal)) ?? null))
      } catch (error) {
        // It is normal for a dialog to fail, because the user may dismiss it or there may be no UI.
        if (kind !== 'ask' && kind !== 'approve')
          warn(`Jiuwen's request "${kind}" failed: ${/** @type {Error} */ (error).message}`)
        return null
      } finally {
        open.delete(id)
      }
    },
  }
  return host
}
