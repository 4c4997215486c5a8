import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { keepFocus } from './state/focus.ts';
import './styles/index.css';

const root = document.getElementById('app') as HTMLElement;
keepFocus(root);
createRoot(root).render(<App />);
