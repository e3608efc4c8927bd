"""The tables that come with the lab: name, target and description."""

SAMPLES = {
    "customers": ("churned", "4,000 generated customers with gaps, categories and skew; binary"),
    "penguins": ("species", "344 Palmer penguins; three species"),
    "iris": ("species", "150 flowers; three species"),
    "wine": ("cultivar", "178 wines; three cultivars"),
    "breast_cancer": ("diagnosis", "569 biopsies; binary"),
    "digits": ("digit", "1,797 handwritten digits; ten classes"),
    "diabetes": ("progression", "442 patients; regression"),
}
