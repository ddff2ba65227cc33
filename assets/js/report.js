// Builds the offline report's sections from the JSON in the page. Python has escaped their texts.
const sections = document.getElementById("sections");
for (const section of JSON.parse(document.getElementById("data").textContent)) {
  sections.appendChild(document.createElement("h2")).innerHTML = section.heading;
  make(sections, "about").innerHTML = section.about;
  const choices = make(sections, "choices");
  const element = make(sections, "sg-figure");
  make(sections, "caption").innerHTML = section.caption;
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
  choices.firstChild.click();
}
