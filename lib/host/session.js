/** Reads what Jiuwen must know of a DSH session. */
import { turnsOf } from './turns.js'

/**
 * @param {Dsh.Context} ctx
 * @param {any} agent
 */
export const planModeOf = (ctx, agent) =>
  ctx.get('agentPresets')?.serviceFor(agent, 'planMode') ?? ctx.get('planMode')

/**
 * @param {Dsh.Context} ctx
 * @param {any} agent Absent for a call that belongs to no session.
 * @param {{ name: string }[]} [tools]
 * @returns {import('../native/binding.js').SessionFacts}
 */
export function sessionFacts(ctx, agent, tools = []) {
  const session = agent?.session
  if (!session) return permissionFacts(ctx)
  const { header } = session
  const plan = planModeOf(ctx, agent)?.get(agent)
  return withoutNulls({
    cwd: ctx.get('workingDirectory')?.get(session) ?? header?.cwd,
    preset: header?.agentPreset,
    ...permissionFacts(ctx, session),
    approvalPolicy: ctx.get('approval')?.effectivePolicy?.(session),
    canAsk: Boolean(ctx.get('userQuestions')) && header?.origin !== 'subagent',
    isPlanning: Boolean(plan?.pending ?? plan?.active),
    hasGoal: ctx.get('goals')?.get(agent)?.phase === 'active',
    forkedFrom: header?.isSeeded && header.origin !== 'subagent' ? header.parentSession : undefined,
    ...turnsOf(session),
    // A request has only the root's tools, which are all that later versions of `get` can see.
    declaredTools: tools
      .map(({ name }) => name)
      .filter((name) => ctx.get('tools')?.get(name, agent)?.passthrough === true),
  })
}

/**
 * @param {Dsh.Context} ctx
 * @param {any} [session] Without one, DSH's default sandbox applies.
 * @returns {{ permission?: string, sandbox?: string }}
 */
export function permissionFacts(ctx, session) {
  return withoutNulls({
    permission: session && ctx.get('permissionPresets')?.current(session),
    sandbox: ctx.get('sandboxPolicy')?.resolve({ session }).mode,
  })
}

/**
 * The model that the session's next turn will use, if it is one of ours.
 * @param {Dsh.Context} ctx
 * @param {any} agent
 * @returns {string | undefined}
 */
export function selectedModel(ctx, { session, options }) {
  /** @type {Dsh.Route | undefined} */
  const route =
    (session && ctx.get('sessionProjections')?.stateOf(session, 'modelSelection')?.pending) ??
    session?.requestHeader?.()?.config ??
    ctx.get('agentDefaultModel')?.currentSelection() ??
    options
  return route?.provider === 'jiuwen' ? route.model : undefined
}

/**
 * DSH may give null for what it does not know, where the addon takes only an absent field.
 * @template {object} T
 * @param {T} fields
 */
export function withoutNulls(fields) {
  return /** @type {T} */ (
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null))
  )
}
