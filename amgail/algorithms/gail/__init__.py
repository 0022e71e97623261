"""The paper's two comparison methods, GAIL and InfoGAIL."""
