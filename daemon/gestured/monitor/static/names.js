// The rule for gestures' names, so that a bad one is refused as it is typed. The server has the last word.

const LETTER = String.raw`[\w. -]|[^\p{ASCII}\p{C}\p{Z}]`;
const NAME = new RegExp(`^(?![-. ])(${LETTER}){1,64}(?<![. ])$`, "u");

export const tidy = (text) => text.trim().normalize("NFC");

/** Why a label cannot have this name beside the `known` ones, or "" if it can. */
export function nameFault(name, known) {
  if (!name) return "Type the gesture's name first";
  if (!NAME.test(name))
    return `'${name}' cannot name a gesture: use letters and digits, with _ - . or spaces between them`;
  if (name.toLowerCase() === "background") return `'${name}' stands for no gesture: leave that time without a label`;
  const twin = !known.includes(name) && known.find((other) => other.toLowerCase() === name.toLowerCase());
  return twin ? `There is a gesture '${twin}': spell it like that, or choose another name` : "";
}
