"""Archives, every optimum, and MOEA/D and SMS-EMOA, beside their peers."""
