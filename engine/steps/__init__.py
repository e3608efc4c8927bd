"""Our scikit-learn transformers and estimators.

Exports carry the source of this package (see `portable`), so its modules import one another relatively, and otherwise
only numpy, scipy, pandas, scikit-learn and joblib. Fitted attributes hold plain Python and numpy values.
"""
