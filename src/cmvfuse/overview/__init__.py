"""`cmvfuse report`: from predictions with themes to a page or a workbook."""
