/** Hands a tool's image to the model. DSH takes it only as a stored attachment. */

/**
 * Stores the image, and returns the reference for the result's image block.
 * @param {Dsh.Context} ctx
 * @param {{ data: string, mediaType: string }} image
 * @param {Dsh.Execution} execution
 * @returns {Promise<object>}
 */
export async function storeImage(ctx, { data, mediaType }, execution) {
  if (!(await hasVision(ctx, execution))) {
    refuse(
      'noVision',
      'The current model has no vision, so it cannot be shown an image. The user can choose a model that has.',
    )
  }
  const attachments = ctx.get('attachments')
  if (!attachments) refuse('imageRefused', 'This DSH stores no images.')
  try {
    return { ...(await attachments.saveImage({ data: Buffer.from(data, 'base64'), mediaType })) }
  } catch (error) {
    refuse('imageRefused', `DSH refused the image (${/** @type {Error} */ (error).message}).`)
  }
}

/**
 * @param {string} key That of the finding for the row.
 * @param {string} reason The same for the model.
 * @returns {never}
 */
function refuse(key, reason) {
  const error = new Error(
    `${reason} A page or a PDF can still be read as text, without mode "image".`,
  )
  const findings = [{ level: 'error', key, values: {} }]
  throw Object.assign(error, { code: 'WEB_UNSUPPORTED_CONTENT_TYPE', findings })
}

/**
 * Returns whether the current model can see images. As in DSH's `read_image`, a model that declares
 * no modalities cannot.
 * @param {Dsh.Context} ctx
 * @param {Dsh.Execution} execution
 */
async function hasVision(ctx, { agent, signal }) {
  const route = agent?.session.requestHeader()?.config ?? agent?.options
  // No model made this call, so there is none to check.
  if (!route?.provider) return true
  const model = await ctx.get('llm').resolveModelInfo(route.provider, route.model, signal)
  return model?.inputModalities?.includes('image') === true
}
