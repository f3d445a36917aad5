/** Random choices from a fixed seed. */
export function random(seed) {
  let state = seed
  const below = (bound) => (state = (state * 48_271) % 2_147_483_647) % bound
  return { below, pick: (choices) => choices[below(choices.length)] }
}

export const escapeHtml = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
