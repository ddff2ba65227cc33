// Builds the offline report's sections from the JSON in the page. Python has escaped their texts.
const sections = document.getElementById("sections");
for (const section of JSON.parse(document.getElementById("data").textContent)) {
  sections.appendChild(document.createElement("h2")).innerHTML = section.heading;
  make(sections, "words").innerHTML = section.words ?? "";
  const choices = make(sections, "choices");
  const element = make(sections, "sg-figure");
  make(sections, "caption").innerHTML = section.caption;
  make(sections, "about").innerHTML = section.about;
  if (section.figure) {
    drawChart(element, section.figure, { canSave: true });
    continue;
  }
  for (const [name, view] of Object.entries(section.colourings)) {
    const button = choices.appendChild(document.createElement("button"));
    button.textContent = name;
    button.onclick = () => {
      for (const other of choices.children) other.ariaPressed = other === button;
      drawPanels(element, view);
    };
  }
  const buttons = [...choices.children];
  (buttons.find((button) => button.textContent === section.first) ?? buttons[0])?.click();
  choices.hidden = buttons.length < 2;
  element.hidden = !buttons.length;
}
